// One cluster with as many millions of waiting tasks as the argument says. With BELFRY_STORE=disk it is on Kvrocks.
await import(process.env.BELFRY_STORE === "disk" ? "./scale/on-disk.ts" : "./scale/in-memory.ts");
