// The PNG, SVG, CSV and Copy buttons under figures, tables and paragraphs. All of it happens in the browser.
window.raterAuditDownloads ??= document.addEventListener("click", (event) => {
  if (event.target.dataset?.copy !== undefined) {
    getSelection().selectAllChildren(event.target.parentElement.previousElementSibling);
    // Unlike navigator.clipboard, this also works on a hospital's plain http address.
    if (document.execCommand("copy")) event.target.textContent = "Copied";
  }
  const format = event.target.dataset?.format;
  if (!format) return;
  const { name, slide, csv } = event.target.closest("[data-name]").dataset;
  const filename = name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80);
  if (csv) {
    const link = { href: `data:text/csv;base64,${csv}`, download: `${filename}.csv` };
    Object.assign(document.createElement("a"), link).click();
  } else {
    const figure = JSON.parse(slide);
    const { width, height } = figure.layout;
    window.Plotly.downloadImage(figure, { format, filename, width, height, scale: format === "png" ? 2 : 1 });
  }
}) ?? true;

// Saves a gzipped file that the dashboard sent. `once` keeps a redrawn page from saving it again.
window.raterAuditSaved ??= new Set();
window.raterAuditSave = async (once, filename, base64) => {
  if (window.raterAuditSaved.has(once)) return;
  window.raterAuditSaved.add(once);
  const packed = await fetch(`data:application/gzip;base64,${base64}`);
  const file = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).blob();
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
