"""What the chapters share: the runner, the page, the style and the words for scores."""
