// What the viewer's server sends, and what the page's address holds.

interface FolderState {
  run: string;
  scale: { status: 'none' | 'set' | 'dropped' | 'overruled' | 'damaged'; factor: number; problem?: string };
  masked: boolean[];
  quarterTurns: number[];
}

interface Edits {
  /** The names of the run's control points. */
  control: string[];
  left_out?: Record<string, boolean>;
  /** By point, then by photo. */
  marks?: Record<string, Record<string, Place>>;
  bars?: Record<string, { ends: string[]; metres: number }>;
  placement?: { run: string; angles: number[]; crop?: number[] };
}

interface RunStatus {
  input: string;
  output: string;
  obstacle: string;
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
  /** Which of the step's pictures or shapes. */
  kind?: string;
  /** The eye and its target in the 3-D view. */
  view?: string;
  /** Present while the view looks through the photo's camera. */
  through?: string;
}

interface Step {
  title: string;
  /** That it needs. */
  stage?: string;
  /** What the summary's links call it, if not by its stage. */
  topic?: string;
  open: (desk: Desk) => void;
}
