import { isOfKills, testFaults } from "../suite.ts";

// The store must be busy when it is killed.
testFaults("disk", isOfKills, { perSecond: 200, changesPerSecond: 40 });
