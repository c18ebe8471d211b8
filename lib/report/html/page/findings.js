// What `dhmap explain` finds, with which the page opens.

class FindingsPane {
  constructor(report) {
    this.report = report;
    this.findings = report.data.findings.map(([rows, time, share, ...ids]) => {
      const [code, method, source, message, advice, ...reasons] = ids.map((id) => report.strings[id]);
      const ops = rows.map((row) => report.ops[row]).filter((op) => !op.isRest);
      return { ops, time, share, code, method, source, message, advice, reasons };
    });
    byId("findings").append(...this.findings.map((finding) => this.draw(finding)));
    byId("findings-note").textContent = this.findings.length
      ? "times are measured, and promise no gain"
      : "Nothing stands out.";
    report.onSelect((selection) => {
      for (const finding of this.findings)
        finding.button.setAttribute("aria-pressed", finding === selection?.finding);
    });
  }

  draw(finding) {
    const { ops, time, share, code, method, source, message, advice, reasons } = finding;
    const aside = (text) => element("span", { class: "muted" }, text);
    finding.button = element("button", {
      type: "button",
      onclick: () => this.report.select({ pane: this, ops, finding }),
    },
    element("span", { class: "stake" },
      element("b", {}, percent(share, 100)), aside(amount(time, this.report.unit))),
    element("span", { class: "story" },
      element("span", {}, element("b", { class: "code" }, code), " ",
        aside([method, source].filter(Boolean).join(" · "))),
      element("span", {}, message),
      ...reasons.map((reason) => aside(`The partitioner said of ${reason}`)),
      aside(`Try: ${advice}`)));
    return element("li", {}, finding.button);
  }
}
