"""The one account of a run, which the terminal, the page, the methods paragraph and the dashboard all tell."""
