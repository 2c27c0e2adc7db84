// One drawing with a button and a key for every level. It answers once, when each part has a level, and then waits
// for the next drawing, so that neither a double click nor fast typing can score a drawing that was not seen.
const LETTERS = "abcdefghijklmnopqr"; // the keys of levels that are no single digit
const MOST_DESCRIBED = 9; // with more buttons than this, or on a phone, only the current item spells out its levels
const PATIENCE = 15000; // milliseconds after which an answer that got no response may be given again

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.querySelector(".pad")?.remove();
  const pad = add(parentElement, "div", "pad");
  Object.assign(add(pad, "img", ""), { src: `data:image/png;base64,${data.png}`, alt: "The drawing to score" });
  const side = add(pad, "div", "side");
  const chosen = new Map();
  let waiting = false;
  const isCrowded = data.parts.flatMap((part) => part.levels).length > MOST_DESCRIBED;
  side.classList.toggle("compact", isCrowded || matchMedia("(max-width: 700px)").matches);

  const groups = data.parts.map((part) => {
    const group = Object.assign(add(side, "div", "part"), { role: "group", ariaLabel: part.name });
    if (data.parts.length > 1) add(group, "b", "name", part.name);
    const spare = [...LETTERS];
    for (const [label, meaning] of part.levels) {
      const button = Object.assign(add(group, "button", "level"), { value: label, title: meaning });
      button.dataset.key = /^\d$/.test(label) ? label : (spare.shift() ?? "");
      button.ariaLabel = meaning ? `${label}: ${meaning}` : label;
      add(button, "b", "", label);
      add(button, "span", "meaning", meaning);
      if (button.dataset.key && button.dataset.key != label) add(button, "kbd", "", button.dataset.key);
      button.onclick = (event) => event.detail < 2 && choose(part.name, label);
    }
    return group;
  });
  const actions = add(side, "div", "actions");
  const skip = add(actions, "button", "", "Skip this one ");
  const back = add(actions, "button", "", "Go back ");
  add(skip, "kbd", "", "S");
  add(back, "kbd", "", "Backspace");
  skip.onclick = (event) => event.detail < 2 && answer("skip");
  back.onclick = () => {
    if (waiting) return;
    if (chosen.size) chosen.delete([...chosen.keys()].pop());
    else answer("undo");
    show();
  };

  const current = () => data.parts.findIndex((part) => !chosen.has(part.name));
  function show() {
    pad.classList.toggle("waiting", waiting);
    back.disabled = !chosen.size && !data.canUndo;
    groups.forEach((group, place) => {
      group.classList.toggle("current", place == (waiting ? groups.length - 1 : current()));
      for (const button of group.querySelectorAll("button")) {
        button.ariaPressed = chosen.get(data.parts[place].name) == button.value;
      }
    });
  }
  function choose(name, label) {
    if (waiting) return;
    chosen.set(name, label);
    if (current() < 0) answer("score");
    show();
  }
  function answer(action) {
    if (waiting) return;
    waiting = true;
    setTriggerValue("answer", { action, digest: data.digest, chosen: Object.fromEntries(chosen) });
    setTimeout(() => ((waiting = false), chosen.clear(), show()), PATIENCE);
    show();
  }
  function press(event) {
    const isTyping = event.target.closest?.("input, textarea");
    if (!pad.isConnected || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const levels = [...(groups[current()]?.querySelectorAll("button") ?? [])];
    const button = levels.find((each) => each.dataset.key == key) ?? { s: skip, backspace: back }[key];
    if (!button) return;
    event.stopPropagation(); // the dashboard has keys of its own
    button.click();
  }
  show();
  window.addEventListener("keydown", press, true);
  return () => window.removeEventListener("keydown", press, true);
}
