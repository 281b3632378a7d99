"""WebSocket, REST and events."""
