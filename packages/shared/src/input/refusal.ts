/** Why a value cannot be read, in words that follow its field's name. */
export class Refusal {
  readonly message: string;
  readonly tooLarge: boolean;

  constructor(message: string, tooLarge = false) {
    this.message = message;
    this.tooLarge = tooLarge;
  }
}

/** A user's text, short enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60).toWellFormed()}…` : text);
}
