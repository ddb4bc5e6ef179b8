// Shows the meaning of a code that is tapped or has the focus, as a phone has no hover.
const meaning = document.getElementById("meaning");
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const code = target.closest("abbr");
    meaning.hidden = !code;
    if (code) meaning.textContent = `${code.textContent}: ${code.title}`;
  });
}

// Narrows a parameter's table to the settings that match a text and a family.
for (const filter of document.querySelectorAll(".filter")) {
  const SHOWN = 40;
  const article = filter.closest("article");
  const [text, family, count, showAll] = filter.children;
  const about = article.querySelector(".family");
  const body = article.querySelector("tbody");
  const plain = (name) => name.toLowerCase().replace(/[-._\s]/g, "");
  const settings = [...body.rows].map((row) => ({
    row,
    name: plain(row.cells[1].textContent),
    family: row.cells[3].textContent,
  }));
  const sentences = new Map([...family.options].map((option) => [option.value, option.title]));
  for (const { row, family } of settings.filter((setting) => setting.family)) {
    const code = Object.assign(document.createElement("abbr"), { tabIndex: 0, title: sentences.get(family) });
    code.append(...row.cells[1].childNodes);
    row.cells[1].append(code);
  }

  const update = (most = SHOWN) => {
    const isPositivePmi = /^(ppmi|positivepmi)$/.test(plain(text.value));
    const wanted = isPositivePmi ? "pmi" : plain(text.value);
    // The exact name comes first, and a match in the description last. The sort is stable, so equals stay in rank order.
    const distance = ({ name, family }) =>
      [
        name === wanted,
        name.startsWith(wanted),
        name.includes(wanted),
        plain(sentences.get(family) ?? "").includes(wanted),
      ].indexOf(true);
    const matches = settings
      .filter((setting) => distance(setting) >= 0 && [setting.family, ""].includes(family.value))
      .sort((first, second) => distance(first) - distance(second));
    const rows = matches.slice(0, most).map(({ row }) => row);
    for (const row of rows) row.hidden = false;
    body.replaceChildren(...rows);
    body.closest(".scroll").scrollTop = 0;
    count.value = matches.length > most ? `The first ${most} of ${matches.length}` : `${matches.length} found`;
    showAll.hidden = matches.length <= most;
    const positivePmi = "PPMI is the weighting Pmi together with MinWFWeight = Zero 0, which drops negative weights.";
    about.textContent = isPositivePmi ? positivePmi : family.selectedOptions[0].title;
  };
  filter.addEventListener("input", () => update());
  showAll.addEventListener("click", () => update(Infinity));
  for (const button of article.querySelectorAll("button[data-family]")) {
    button.addEventListener("click", () => {
      [text.value, family.value] = ["", button.dataset.family];
      filter.closest("details").open = true;
      update();
      filter.scrollIntoView({ block: "center" });
    });
  }
  update();
  // Going back in the history may fill the fields again, after this script has run.
  addEventListener("pageshow", () => setTimeout(update));
}
