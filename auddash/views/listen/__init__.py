"""The Listen page and its panels."""
