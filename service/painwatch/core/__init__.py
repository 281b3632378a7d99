"""Every rule of baselines, alarms and stays. Time is passed in, and nothing here does I/O."""
