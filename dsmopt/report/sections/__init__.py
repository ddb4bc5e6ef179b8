"""The parts of the page. Each has a function here, a template of its name, and a place in `page.SECTIONS`."""
