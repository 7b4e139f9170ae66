"""The model for a phone: its training, its file, its predictions and its nudges."""

NO_MODEL = "There is no model for a phone"
