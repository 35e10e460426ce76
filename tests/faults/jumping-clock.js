// Makes this process's date jump between five minutes ahead and five minutes behind, many times a second.
const realNow = Date.now;
Date.now = () => realNow() + (realNow() % 34 < 17 ? 300_000 : -300_000);
