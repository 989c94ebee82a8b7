// What the viewer's server sends, and what the page's address holds.

interface FolderState {
  run: string;
  scale: { status: 'none' | 'set' | 'dropped' | 'overruled' | 'damaged'; factor: number; problem?: string };
  masked: boolean[];
  quarterTurns: number[];
  /** What is saved but not in the result: members of the edits, and the photos whose masks differ. */
  pending: { edits: string[]; masks: string[] };
  /** What the next run keeps by default. */
  subject: string;
}

interface Edits {
  /** The names of the run's control points. */
  control: string[];
  left_out?: Record<string, boolean>;
  /** By point, then by photo. */
  marks?: Record<string, Record<string, Place>>;
  bars?: Record<string, { ends: string[]; metres: number }>;
  /** Of the shown model: the rows of a rotation, and the low and the high corner after it. */
  placement: { rotation: number[]; crop?: number[] } | null;
}

interface RunStatus {
  input: string;
  output: string;
  obstacle: string;
  lacksPhotos: boolean;
  state: 'idle' | 'running' | 'cancelling' | 'cancelled' | 'failed' | 'done';
  stage: string;
  share: number;
  lines: string[];
  error: string;
}

interface Pair {
  first: number;
  second: number;
  verified: number;
  inBand: number;
  hasCameras: boolean;
}

interface ViewerCamera {
  photo: number;
  centre: Triple;
  corners: Triple[];
  /** Right, down and forward. */
  axes: Triple[];
  /** Of the photo, at depth 1. */
  halfSize: Place;
}

/** Where the user is. Photos go by name, which outlasts a run that adds some. */
interface Address {
  step?: string;
  photo?: string;
  /** The second photo of a pair. */
  other?: string;
  /** The one that is being marked. */
  point?: string;
  /** Which of the step's pictures or shapes. */
  kind?: string;
  /** The eye and its target in the 3-D view. */
  view?: string;
  /** Present while the view looks through the photo's camera. */
  through?: string;
}

/** Takes the clicks in the 3-D view while it is on. */
interface SceneTool {
  isOn: boolean;
  toggle: HTMLButtonElement;
  turn(isOn: boolean): void;
  pick(spot: Place): void;
}

interface Step {
  title: string;
  /** That it needs. */
  stage?: string;
  /** What the summary's links call it, if not by its stage. */
  topic?: string;
  open: (desk: Desk) => void;
}
