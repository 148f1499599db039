"""From files to checked documents."""
