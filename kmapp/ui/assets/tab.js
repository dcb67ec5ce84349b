// Keeps this tab's token in sessionStorage, which outlives a refresh and which no other visitor can read.
const TOKEN_BYTES = 24;

// A browser that blocks storage throws at the very mention of it. The token then lasts until a refresh.
function session() {
  try {
    sessionStorage.setItem("kmapp.hadTable", sessionStorage.getItem("kmapp.hadTable") === "true");
    return sessionStorage;
  } catch {
    return (window.kmappSession ??= {});
  }
}

function greeting(kept) {
  const bytes = crypto.getRandomValues(new Uint8Array(TOKEN_BYTES));
  kept["kmapp.token"] ??= Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return { token: kept["kmapp.token"], hadTable: kept["kmapp.hadTable"] === "true" };
}

export default function ({ data, setTriggerValue }) {
  const kept = session();
  if (!data.known) {
    setTriggerValue("hello", greeting(kept));
    return;
  }
  kept["kmapp.token"] = data.token; // a duplicated tab is given one of its own
  kept["kmapp.hadTable"] = String(data.hasTable);
  document.addEventListener("click", dropRepeatedClick, true);
  const rerun = () => setTriggerValue("rerun", true);
  const observers = [watchDownloads(rerun), watchConnection(rerun)];
  return () => observers.forEach((observer) => observer.disconnect());
}
