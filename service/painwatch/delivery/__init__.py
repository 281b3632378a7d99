"""Gets alarms to those who listen, and to the hospital's own systems."""
