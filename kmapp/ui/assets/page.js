// What every page needs from the browser and Streamlit does not offer.

// The first click may move another button under the pointer, so the rest of a double click is dropped.
function dropRepeatedClick(event) {
  if (event.detail > 1 && event.target.closest('[class*="st-key-single-click"]')) event.stopPropagation();
}

// Streamlit hides why a download failed. A rerun lets the page say it.
function watchDownloads(onFailure) {
  const seen = new WeakSet();
  const observer = new MutationObserver(() => {
    for (const message of document.querySelectorAll('[data-testid="stDownloadButtonError"]')) {
      if (!seen.has(message)) onFailure();
      seen.add(message);
    }
  });
  observer.observe(document.body, { childList: true, subtree: true });
  return observer;
}

// A restarted server knows nothing of this page, and ignores a fragment or a dialog until the whole page has run.
function watchConnection(reconnected) {
  const [app, state] = [document.querySelector(".stApp"), "data-test-connection-state"];
  const observer = new MutationObserver(() => app.getAttribute(state) === "CONNECTED" && reconnected());
  observer.observe(app, { attributeFilter: [state] });
  return observer;
}
