// Narrows a parameter's table to the settings that match a text and a family.
for (const filter of document.querySelectorAll(".filter")) {
  const SHOWN = 40;
  const article = filter.closest("article");
  const [text, family, count] = filter.children;
  const rows = [...article.querySelector("tbody").rows];
  const update = () => {
    const wanted = text.value.trim().toLowerCase();
    let matches = 0;
    for (const row of rows) {
      const [, setting, kin] = row.cells;
      const fits = setting.textContent.toLowerCase().includes(wanted) && [kin.textContent, ""].includes(family.value);
      row.hidden = !fits || ++matches > SHOWN;
    }
    count.value = matches > SHOWN ? `The first ${SHOWN} of ${matches}` : `${matches} found`;
  };
  filter.addEventListener("input", update);
  for (const button of article.querySelectorAll("button[data-family]")) {
    button.addEventListener("click", () => {
      [text.value, family.value] = ["", button.dataset.family];
      filter.closest("details").open = true;
      update();
      filter.scrollIntoView({ block: "center" });
    });
  }
  update();
}
