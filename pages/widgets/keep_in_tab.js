// Keeps a copy of a visitor's hand scores in this tab, and hands it back to a server that has lost them.
export default function ({ data, setTriggerValue }) {
  const name = "rater-audit hand scores";
  if (data.scores) sessionStorage.setItem(name, data.scores);
  else if (sessionStorage.getItem(name)) setTriggerValue("kept", sessionStorage.getItem(name));
}
