// Keeps this tab's token in sessionStorage, which outlives a refresh and which no other visitor can read.
const TOKEN_BYTES = 24;

function greeting() {
  if (!sessionStorage.getItem("kmapp.token")) {
    const bytes = crypto.getRandomValues(new Uint8Array(TOKEN_BYTES));
    sessionStorage.setItem("kmapp.token", Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""));
  }
  return {
    token: sessionStorage.getItem("kmapp.token"),
    hadTable: sessionStorage.getItem("kmapp.hadTable") === "true",
  };
}

export default function ({ data, setTriggerValue }) {
  if (!data.known) {
    setTriggerValue("hello", greeting());
    return;
  }
  sessionStorage.setItem("kmapp.token", data.token); // a duplicated tab is given one of its own
  sessionStorage.setItem("kmapp.hadTable", data.hasTable);
  document.addEventListener("click", dropRepeatedClick, true);
  const observer = watchDownloads(() => setTriggerValue("failed", true));
  return () => observer.disconnect();
}
