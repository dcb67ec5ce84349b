// Keeps work in localStorage, as keeper.py asks, and tells it what is there for a table with the same columns.
const PREFIX = "kmapp.work.";

function parsed(text) {
  try {
    const { saved, opened, table } = JSON.parse(text);
    return { saved: Number(saved) || 0, columns: [[...opened.columns], [...table.columns]] };
  } catch {
    return { saved: 0, columns: [] };
  }
}

function stored() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
  return names.map((name) => {
    const text = localStorage.getItem(name);
    return { key: name.slice(PREFIX.length), text, ...parsed(text) };
  });
}

// The new record is written before the old ones go, so a full storage loses nothing that it held.
function save({ write, remove, forgottenUntil }) {
  for (const { key, saved } of forgottenUntil ? stored() : []) {
    if (saved < forgottenUntil) localStorage.removeItem(PREFIX + key);
  }
  // Each page repeats the request. It must not bring back what another tab has since replaced or forgotten.
  const request = JSON.stringify([write?.key, write?.saved, remove]);
  if (sessionStorage.getItem("kmapp.saved") === request) return;
  if (write) localStorage.setItem(PREFIX + write.key, write.text);
  for (const key of remove) localStorage.removeItem(PREFIX + key);
  sessionStorage.setItem("kmapp.saved", request);
}

function recordsFor({ columns, write, most }) {
  const isAlike = (theirs) => columns.filter((column) => theirs.includes(column)).length > columns.length / 2;
  const alike = stored().filter((record) => record.key !== write?.key && record.columns.some(isAlike));
  const latest = alike.sort((a, b) => b.saved - a.saved).slice(0, most.records);
  return Object.fromEntries(latest.map(({ key, text }) => [key.slice(0, 64), text.slice(0, most.characters)]));
}

export default function ({ data, setTriggerValue }) {
  const reply = { draft: data.draft, records: {}, trouble: "" };
  try {
    reply.records = recordsFor(data);
    save(data);
  } catch (error) {
    reply.trouble = error.name === "QuotaExceededError" ? "full" : "blocked";
  }
  // A reply reruns the page, so there is one only when there is news.
  const { heard } = data;
  const isKnown = (key) => heard.keys.includes(key) || data.remove.includes(key);
  if (heard.draft !== reply.draft || heard.trouble !== reply.trouble || !Object.keys(reply.records).every(isKnown)) {
    setTriggerValue("reply", reply);
  }
}
