// Tells when the app has finished answering. The page shows nothing between asking for a run and the server's
// starting it, however long that takes, so the messages on Streamlit's socket are followed as well.
(() => {
  const [RERUN_SCRIPT, NEW_SESSION, SCRIPT_FINISHED] = [11, 4, 6]; // fields of its BackMsg and ForwardMsg
  const FINISHED_EARLY_FOR_RERUN = 2;
  const QUIET_POLLS = 6; // for what the page starts by itself; unlike a clock, polls slow down with the browser
  let [run, quiet] = ["over", 0];

  // A protocol buffer's fields by number: an integer's value, or anything else's length.
  function fieldsOf(data) {
    const [bytes, fields] = [new Uint8Array(data), {}];
    let at = 0;
    const varint = () => (bytes[at] > 127 ? bytes[at++] - 128 + 128 * varint() : bytes[at++]);
    while (at < bytes.length) {
      const [tag, value] = [varint(), varint()];
      fields[tag >> 3] = value;
      if (tag % 8 === 2) at += value;
    }
    return fields;
  }

  function hear({ data }) {
    const fields = fieldsOf(data);
    const isFinished = SCRIPT_FINISHED in fields && fields[SCRIPT_FINISHED] !== FINISHED_EARLY_FOR_RERUN;
    if (NEW_SESSION in fields) run = "running";
    if (isFinished && run === "running") run = "over";
    quiet = 0;
  }

  window.WebSocket = class extends WebSocket {
    constructor(...address) {
      super(...address);
      this.addEventListener("message", hear);
    }

    send(data) {
      if (RERUN_SCRIPT in fieldsOf(data)) run = "asked";
      super.send(data);
    }
  };

  window.settling = {
    restart: () => (quiet = 0),
    isOver() {
      const isDrawn =
        document.querySelector('[data-test-script-state="notRunning"] h1') &&
        !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
      quiet = run === "over" && isDrawn ? quiet + 1 : 0;
      return quiet > QUIET_POLLS;
    },
  };
})();
