"""When readings become alarms. Time is passed in, and nothing here does I/O."""
