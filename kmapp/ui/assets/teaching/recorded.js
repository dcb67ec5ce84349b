// Stands in for Python in a lesson's offline file. It only chooses among pictures that Python recorded.

function playRecording({ parentElement, data: { fixed, asked, told, nexts } }) {
  const last = told.sequence.length - 1;
  let [guess, at] = [null, 0];

  // Returns the first of the recorded scenes to play.
  function apply({ kind, choice }) {
    const from = at;
    if (kind === "guess") guess = choice;
    if (kind === "undo" && at === 0) guess = null;
    const goal = { guess: last, run: last, rewind: 0, undo: at - 1 }[kind] ?? at + 1;
    at = Math.min(Math.max(goal, 0), last);
    return { guess: 0, run: from }[kind] ?? at;
  }

  function show(from, heard) {
    const sequence = told.sequence.slice(from, at + 1);
    const answered = { ...told, sequence, next: nexts[at], lesson: { ...told.lesson, guess } };
    const data = { ...fixed, ...(guess === null ? asked : answered), heard, refusal: "", canUndo: guess !== null };
    mount({ parentElement, data, setTriggerValue });
  }

  function setTriggerValue(_, { id, gestures }) {
    setTimeout(() => show(gestures.map(apply).at(-1), id));
  }

  show(0, null);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => show(at, null);
}
