"""The static HTML report: its pages, their colours and their charts."""
