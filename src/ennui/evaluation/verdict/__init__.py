"""The verdict: do the sensors predict a graded rating, for new people and beyond cheaper rivals?"""
