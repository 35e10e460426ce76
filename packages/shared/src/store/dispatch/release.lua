#!lua flags=allow-oom
-- Has the shard's claims and lines published again at once, for a caller that knows their refs to be lost.
local clock = require("clock")
local lines = require("lines")
local shard = require("shard")
local visits = require("visits")
local windows = require("windows")

local nowMs = clock.nowMs
lines.remindWithin(0)
local window = windows.read()
if not window then return "nothing-claimed" end
window.released, window.lapseAtMs = true, nowMs
windows.write(window)
visits.request(shard.queue, nowMs)
return "released"
