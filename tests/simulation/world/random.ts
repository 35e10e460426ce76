import { hash } from "node:crypto";
import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** Every choice of a run comes from here, the product's own too. */
export class Random {
  /** What `has` has drawn. */
  features = new Map<string, boolean>();
  #generator;
  #stressed: string[] = [];
  #shareOfOthers = 1;

  constructor(seed: number) {
    // Seeds that are close together would begin alike.
    this.#generator = xoroshiro128plus(hash("md5", String(seed), "buffer").readInt32BE(0));
  }

  fraction = (): number => uniformFloat32(this.#generator);
  chance = (probability: number): boolean => this.fraction() < probability;
  between = (least: number, most: number): number => least + Math.floor(this.fraction() * (most - least + 1));
  pick = (choices) => choices[this.between(0, choices.length - 1)];

  /** Whether this run has a feature at all. Each run leaves many out, so that the rest get their turn. */
  has = (feature: string, probability = 0.5): boolean => {
    if (!this.features.has(feature)) this.features.set(feature, this.chance(probability * this.#shareOfOthers));
    return this.features.get(feature);
  };

  /** The run has these for sure, and more of them than others have. Often it has little else. */
  stress(features: string[]): void {
    for (const feature of features) this.features.set(feature, true);
    this.#stressed = features;
    this.#shareOfOthers = this.pick([0.25, 0.25, 1]);
  }

  /** Now and then, in the runs that have the feature. */
  sometimes = (feature: string, probability: number): boolean =>
    this.has(feature) && this.chance(this.#stressed.includes(feature) ? Math.min(2.5 * probability, 0.9) : probability);

  bytes = (count: number): Buffer => Buffer.from(Array.from({ length: count }, () => this.between(0, 255)));
}
