"""What is computed: functions over one partition or one model. Nothing here knows of Dask."""
