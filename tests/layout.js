// The words on a page that a reader cannot read: cut off, beside the screen, or under other words.
() => {
  const SLACK = 2; // pixels
  const words = [], faults = new Set();
  const root = document.querySelector("[data-testid=stMain]") ?? document.body;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, text = node.data.trim().slice(0, 50), parent = node.parentElement;
    const shown = parent.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (!text || !shown || parent.closest("textarea, canvas, [data-testid=stIconMaterial]")) continue;
    const floats = !!parent.closest(".st-key-next-step"); // the page scrolls under the Run button's bar
    const range = document.createRange();
    range.selectNodeContents(node);
    lines: for (const line of range.getClientRects()) {
      const inset = 0.2 * Math.min(line.height, line.width); // a line's box is taller than its letters
      const box = { left: line.left, right: line.right, top: line.top + inset, bottom: line.bottom - inset };
      for (let frame = parent; frame; frame = frame.parentElement) {
        const { overflowX } = getComputedStyle(frame), edge = frame.getBoundingClientRect();
        if (overflowX == "visible" && frame != root) continue;
        if (edge.width <= 1 || edge.height <= 1) continue lines; // for screen readers alone
        const aside = box.left < edge.left - SLACK || box.right > edge.right + SLACK;
        const beyond = box.top < edge.top - SLACK || box.bottom > edge.bottom + SLACK;
        if (aside || (beyond && frame != root)) faults.add(`cut off: ${text}`);
        if (frame == root) break;
      }
      if (!floats) words.push({ ...box, text, node });
    }
  }
  for (const field of root.querySelectorAll("input[type=text], input:not([type])"))
    if (field.checkVisibility() && field.value && field.scrollWidth > field.clientWidth + SLACK) faults.add(`cut off: ${field.value}`);
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  words.forEach((a, i) => words.slice(0, i).forEach((b) => {
    if (a.node != b.node && shared(a, b, "left", "right") > SLACK && shared(a, b, "top", "bottom") > SLACK)
      faults.add(`overlap: ${b.text} | ${a.text}`);
  }));
  return [...faults];
}
