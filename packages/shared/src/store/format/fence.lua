#!lua flags=allow-oom
-- Brings one partition to format 2. From then on, every script of 0.1.0 fails on it before it writes.
-- keys: settings queue_settings
local format = require("format")
local key = require("keys")

format.fence(key.settings, key.queue_settings)
return "fenced"
