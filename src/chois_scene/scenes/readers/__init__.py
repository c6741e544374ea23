"""The file formats, and how floors, units and objects are worked out from what files hold."""
