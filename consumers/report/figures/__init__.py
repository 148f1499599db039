"""The figures. Each is described once, as marks on a sheet, and then written as SVG or painted as PNG."""
