// Computing takes no time here. The product's own would share one timer among all processes.
export const inSlice = async (step) => step();
