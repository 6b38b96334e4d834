"use strict";

const filters = document.getElementById("filters");
if (filters) {
  const rows = [...document.querySelectorAll(".failures tbody tr")];
  const search = document.getElementById("search");
  const choices = [...filters.querySelectorAll("select")];
  const controls = [search, ...choices];
  const download = document.getElementById("download");
  const visible = () => rows.filter((row) => !row.hidden);

  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = row.textContent.toLowerCase();
      row.hidden =
        words.some((word) => !text.includes(word)) ||
        choices.some(({ value, dataset }) => value && value !== row.dataset[dataset.filter]);
    }
    document.getElementById("shown").textContent = `Showing ${visible().length} of ${rows.length}`;
    history.replaceState(controls.map(({ value }) => value), "");
  };

  // Back brings the filters of that entry. A browser refills controls without saying so.
  const restore = () => {
    const linked = rows.find(({ id }) => `#${id}` === location.hash);
    const isFilteredAway = !history.state && linked?.hidden;
    if (history.state || isFilteredAway) {
      controls.forEach((control, place) => (control.value = history.state?.[place] ?? ""));
    }
    apply();
    if (isFilteredAway) linked.scrollIntoView();
  };

  download.addEventListener("click", () => {
    const lines = [download.dataset.header, ...visible().map((row) => row.dataset.csv)];
    // Without the byte-order mark, Excel does not read the file as UTF-8.
    const file = new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(file);
    link.download = download.dataset.file;
    link.click();
  });

  filters.addEventListener("input", apply);
  filters.hidden = false;
  addEventListener("pageshow", restore);
  addEventListener("popstate", restore);
}

// Paper cannot be clicked.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
