// A steady beat that goes on in a hidden tab.

const BEAT_MS = 500;

/** Calls `listener` that often, until the returned function is called. */
export function every(milliseconds: number, listener: () => void): () => void {
  const metronome = new Worker("web/metronome.js");
  metronome.postMessage(milliseconds);
  metronome.onmessage = listener;
  // A worker that could not be fetched, as while the server is away, must not stop the beat.
  let fallback: number | undefined;
  metronome.onerror = (failure) => {
    failure.preventDefault();
    fallback ??= setInterval(listener, milliseconds);
  };
  return () => {
    metronome.onmessage = null;
    metronome.terminate();
    clearInterval(fallback);
  };
}

const listeners = new Set<() => void>();
every(BEAT_MS, () => {
  for (const listener of listeners) listener();
});

/** Calls `listener` twice a second, until the returned function is called. */
export function onEachBeat(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
