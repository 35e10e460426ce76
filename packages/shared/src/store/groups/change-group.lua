#!lua
-- Changes a group's own settings, or its pause.
local groups = require("groups")
local groupState = require("group-state")
local shard = require("shard")
local tasks = require("tasks")

local input = shard.input

local refusal = shard.refusal(input.queueVersion)
if refusal then return refusal end

local group = groups.open(input.group)
if input.own then group.own = input.own end
if input.isPaused ~= nil then group.isPaused = input.isPaused end
groupState.applySettings(group)
group.isUnsettled = true
tasks.commit()
return "changed"
