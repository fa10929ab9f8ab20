"""The steps of transfer learning on a cluster. They need the `transfer` extra."""
