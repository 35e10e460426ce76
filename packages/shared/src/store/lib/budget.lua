-- How much of one call's work is done, from 0 to 1, over all the shards that it serves.
return { spent = 0 }
