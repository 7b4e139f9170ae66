"""From a phone's event logs to windows."""
