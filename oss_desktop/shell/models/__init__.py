"""The Models page: each station's models, who approved them, and how they are doing."""
