"""Running the tasks of a pull queue."""
