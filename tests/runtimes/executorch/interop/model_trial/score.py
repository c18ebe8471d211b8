"""Holds a report by event against the ops that the exporter's marks say were written."""

import json
import re

CLAIMS = ("exact", "inferred")
# Arithmetic on sizes and the writing back of buffers cost time that no op of the model asked for.
IS_PLUMBING = re.compile(r"executorch_prim\.(?!et_view|et_select)|aten\.(sym_size|copy_$)")


def fault_of(row, written, has_record):
    """With no record, an op that was exported twice may have its first name."""
    ops = [tuple(op) for op in written["ops"][: 1 if written["kernel"] and has_record else None]]
    if row["match"] in CLAIMS:
        claim = (row["op"], row["module"] or "")
        # Where a delegate fused ops, the row has the module that holds them all.
        is_fused = row["backend"] and len(row["handles"]) > 1
        fits = set(claim[0].split(" + ")) <= {
            op for op, module in ops if module.startswith(claim[1])
        }
        return None if claim in ops or (is_fused and fits) else f"is {claim}, not {ops[:4]}"
    if written["kernel"] is None:
        return None
    if row["match"] == "overhead" and (not ops or IS_PLUMBING.match(written["kernel"])):
        return None
    return f"is {row['match']}, not {ops}"


def faults_of(report, folder, has_record=True):
    """Every kernel must name its op and module, and a delegate only ops that it was given."""
    written = json.loads((folder / "written.json").read_text())
    faults = list(report["warnings"])
    rows = [row for row in report["rows"] if row["instruction"] is not None]
    for row in rows:
        if row["name"] in ("OPERATOR_CALL", "DELEGATE_CALL"):
            continue
        if fault := fault_of(row, written[str(row["instruction"])], has_record):
            faults.append(f"{row['name']} at instruction {row['instruction']} {fault}")
    unseen = written.keys() - {str(row["instruction"]) for row in rows}
    return faults + [f"instruction {index} has no row" for index in sorted(unseen)]
