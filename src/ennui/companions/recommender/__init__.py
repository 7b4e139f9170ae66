"""Music for the listener's present emotion, after chapter 4 of a thesis on such a recommender."""

FOLDERS, PUBLIC = ["music", "physiology"], True
