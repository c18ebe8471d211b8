# mypy: ignore-errors
"""Results in a real notebook, run by Jupyter's own client and kernel."""

import html
import importlib.util
import unittest

from harness import CAPTURES, Case, main

NEEDS = ("nbclient", "ipykernel", "pandas")


@unittest.skipUnless(all(map(importlib.util.find_spec, NEEDS)), f"it needs {', '.join(NEEDS)}")
class Notebook(Case):
    def outputs(self, *cells):
        import nbclient
        from nbformat import v4

        notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
        nbclient.execute(notebook, cwd=str(self.folder), timeout=120)
        return [cell.outputs[-1]["data"] for cell in notebook.cells]

    def test_results_show_as_pages_tables_and_frames(self):
        folder = repr(str(CAPTURES / "transformer_xnnpack"))
        page, findings, frame, size = self.outputs(
            f"import dhmap\nreport = dhmap.report({folder}, runs='1:')\nreport",
            "report.explain()",
            "report.view('module').to_pandas()[['module', 'per_run']]",
            f"dhmap.size({folder})",
        )
        for shown in page, size:
            self.assertRegex(shown["text/html"], r"^<iframe sandbox=")
            self.assertIn("Content-Security-Policy", html.unescape(shown["text/html"]))
        self.assertIn("1. fallback", findings["text/html"])
        self.assertIn("<td>layers.0.attn</td>", frame["text/html"])


if __name__ == "__main__":
    main()
