"""Where errors come from: their classes, and the places where the gold may be wrong."""

# Here, so that a command can name them without loading the analysis.
SUSPECT_COLUMNS = (
    *("rank", "sureness", "votes", "systems", "file", "line", "document", "begin", "end", "class"),
    *("gold", "proposed", "before", "text", "after", "voters"),
)
