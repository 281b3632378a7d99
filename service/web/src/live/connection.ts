// Feeds the store from the server's WebSocket, and connects again whenever that falls silent.

import { computed, signal } from "@preact/signals";
import { socketUrl } from "../api/client";
import { onEachBeat } from "../device/beat";
import { canSound } from "../device/sound";
import { checkLogin } from "../session/session";
import { type Happening, initial, reduce } from "./store";

const RECONNECT_AFTER_MS = 5000;
const LOGIN_ENDED = 4401;
const TOO_MANY = 4429;

export const live = signal(initial(Date.now()));
export const isTurnedAway = signal(false);

/** Changes whenever an alarm does, so that what was fetched about one is fetched again. */
export const alarmsVersion = computed(() => JSON.stringify(live.value.alarms));

export function tell(happening: Happening): void {
  live.value = reduce(live.peek(), happening);
}

/** Follows the server until the returned function is called, which also forgets all it said. */
export function follow(): () => void {
  let socket: WebSocket;
  let activeAt = 0;

  function connect(): void {
    activeAt = Date.now();
    socket = new WebSocket(socketUrl("/v1/station"));
    socket.onmessage = ({ data }) => {
      activeAt = Date.now();
      isTurnedAway.value = false;
      tell({ type: "message", station: JSON.parse(data), at: activeAt });
      socket.send(canSound.peek() ? "sounding" : "silent");
    };
    socket.onclose = ({ code }) => {
      isTurnedAway.value = code === TOO_MANY;
      if (code === LOGIN_ENDED) void checkLogin();
    };
  }

  function drop(): void {
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
  }

  live.value = initial(Date.now());
  connect();
  const stopBeats = onEachBeat(() => {
    tell({ type: "tick", at: Date.now() });
    const isSilent = Math.abs(Date.now() - activeAt) > RECONNECT_AFTER_MS;
    if (socket.readyState === WebSocket.CLOSED || isSilent) {
      drop();
      connect();
    }
  });
  return () => {
    stopBeats();
    drop();
    live.value = initial(Date.now());
  };
}
