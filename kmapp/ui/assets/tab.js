// Keeps this tab's token in sessionStorage, which outlives a refresh and which no other visitor can read.
export default function ({ data, setTriggerValue }) {
  if (data.known) {
    sessionStorage.setItem("kmapp.hadTable", data.hasTable);
    return;
  }
  if (!sessionStorage.getItem("kmapp.token")) {
    const bytes = crypto.getRandomValues(new Uint8Array(24));
    sessionStorage.setItem("kmapp.token", Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""));
  }
  setTriggerValue("hello", {
    token: sessionStorage.getItem("kmapp.token"),
    hadTable: sessionStorage.getItem("kmapp.hadTable") === "true",
  });
}
