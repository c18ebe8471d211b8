profile_sources += files(
  'csv.c',
  'csv_table.c',
  'csv_write.c',
  'flat.c',
  'json.c',
  'protobuf.c',
  'sheet.c',
  'unpack.c',
  'xml.c',
  'zip.c',
)
