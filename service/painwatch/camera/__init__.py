"""The camera side: reads video and streams it to a server."""
