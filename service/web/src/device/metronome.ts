// Runs in a worker, whose timers a browser does not slow down in a hidden tab.

addEventListener("message", ({ data: milliseconds }) => {
  setInterval(() => postMessage(null), milliseconds);
});
