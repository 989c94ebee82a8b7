// What the pages receive from the program, and the two add-ons that three.js is given as plain scripts.
import * as three from 'three';
import { OrbitControls } from 'three/examples/jsm/controls/OrbitControls';
import { GLTFLoader } from 'three/examples/jsm/loaders/GLTFLoader';

declare global {
  const THREE: typeof three & { OrbitControls: typeof OrbitControls; GLTFLoader: typeof GLTFLoader };

  type Triple = [number, number, number];
  type Place = [number, number];

  interface Layout {
    up: Triple;
    middle: Triple;
    radius: number;
    distance: number;
    cameras: { photo: number; centre: Triple; corners: Triple[] }[];
  }

  interface PhotoRow {
    file: string;
    url?: string;
    sharpness?: number;
    features?: number;
    matches?: number;
    error_pixels?: number;
    lens?: number;
    depth_coverage?: number;
    rotation_sigma_degrees?: number;
  }

  type PhotoFigure = Exclude<keyof PhotoRow, 'file' | 'url'>;

  interface StageRow {
    name: string;
    seconds: number;
    cached: boolean;
    device: string;
    peak_memory_mib: number;
    summary: string;
    key?: string;
    inferred_percent?: number;
    sensor_scale?: number;
    computed_seconds?: number;
    computed_peak_memory_mib?: number;
  }

  type Errors = (number | null)[];

  interface SurveyedPlace {
    name?: string;
    file?: string;
    role?: string;
    position: (number | null)[];
    error_metres?: Errors;
  }

  interface Survey {
    ground_resolution_metres: number;
    area_square_metres: number;
    overlap: { west: number; south: number; cell_metres: number; rows: string[] };
    cameras: SurveyedPlace[];
    camera_rms_metres?: Errors;
  }

  interface LensRow {
    width: number;
    height: number;
    parameters: Record<string, { value: number; sigma: number }>;
  }

  interface RunReport {
    lenses?: LensRow[];
    registration?: { file: string; by: string; from: string; inliers: number }[];
    crs?: string;
    frame?: { local_origin: Triple; coordinate_system: string };
    survey?: Survey;
    control?: { points: SurveyedPlace[]; control_rms_metres?: Errors; check_rms_metres?: Errors };
    input: string;
    hardware: string;
    device: string;
    seconds: number;
    peak_memory_mib: number;
    outputs: string[];
    warnings: string[];
    advice: string[];
    error?: string;
    verdict?: 'good' | 'doubtful';
    doubts?: string[];
    stages_of?: Record<'warnings' | 'advice' | 'doubts', string[]>;
    units?: 'metres' | 'given' | 'arbitrary';
    photos: { found: number; registered: number; skipped: { file: string; reason: string }[]; usable: PhotoRow[] };
    stages: StageRow[];
  }
}
