profile_sources += files(
  'csv.c',
  'csv_table.c',
  'flat.c',
  'json.c',
  'protobuf.c',
  'unpack.c',
  'zip.c',
)
